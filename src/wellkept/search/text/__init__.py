"""What is read out of a text or a query: terms, dates, snippets, cited paths."""
