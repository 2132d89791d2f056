"""What names and labels say: one tokenizer, and one vocabulary of concepts."""
