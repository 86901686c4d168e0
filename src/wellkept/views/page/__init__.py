"""What the Memory page shows and does, as finished text. web/page/answers.d.ts gives the shapes."""
