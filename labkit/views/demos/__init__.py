"""The scenes of the simulations. Each is a function of its sliders' values and a seed."""
