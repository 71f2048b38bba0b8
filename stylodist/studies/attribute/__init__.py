"""Who wrote a disputed text, and how often such an answer is wrong."""
