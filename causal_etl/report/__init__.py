"""Results for people and their tools: the explorer, the report file and exports."""
