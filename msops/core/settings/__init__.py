"""What holds for the whole process: the context, and the release and device that a program was written for."""
