"""A PyMC model as a graph whose nodes know their variables. Importing this package imports PyMC."""
