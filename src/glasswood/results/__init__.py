"""The answer to a question, and the shapes that it takes. Every output form is derived here."""
