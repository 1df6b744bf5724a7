"""SelectionStepper."""
