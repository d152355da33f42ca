WEIGHT=30 # tune 0..100
CURL=2 # tune 0..20 step 2
read -r broom < broom.txt
echo $((WEIGHT + CURL + broom))
