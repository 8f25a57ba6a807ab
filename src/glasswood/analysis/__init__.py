"""One module for each question. An analysis supplies numbers and a sentence, and draws nothing."""
