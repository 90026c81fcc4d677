"""Work too long for a slider. The board holds the state; a pool of workers runs what is on it."""
