"""Times topsel beside the memory floor and its peers. docs/performance.md gives the method."""
