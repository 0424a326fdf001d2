"""Each feature at three sizes, beside what a user would use instead."""
