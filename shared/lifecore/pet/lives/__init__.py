"""What is read from pets' whole histories: the diary and the hall of fame."""
