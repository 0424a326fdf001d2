"""Weather, people, jobs and heat illness: one module a publisher, each read into the same tidy tables."""
