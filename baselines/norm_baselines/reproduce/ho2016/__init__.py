"""What Ho et al. (CogSci 2016) published."""
