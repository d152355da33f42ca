FEE = 1  # tune 0..9
