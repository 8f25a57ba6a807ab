"""Why this prediction, and which rows are like it?"""
