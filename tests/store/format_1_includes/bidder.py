# The study in tuner.db holds a hash of this file and of rates.py, so never edit them.
import rates

OFFER = 20  # tune 0..100
print(OFFER + rates.FEE)
