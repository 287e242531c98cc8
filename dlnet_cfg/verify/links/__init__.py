"""Link health: two samples of every port's counters, judged as rates."""
