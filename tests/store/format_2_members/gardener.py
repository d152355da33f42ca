WEIGHTS = {  # tune +-50%
    "soil": 900,
    "water": 40,
}
print(WEIGHTS["water"])
