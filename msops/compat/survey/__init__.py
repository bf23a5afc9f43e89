"""What a project's files tell, without running any of them: its release (`choice`), and what it needs (`report`)."""
