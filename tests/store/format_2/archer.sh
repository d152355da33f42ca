DRAW=30 # tune 0..100
LIFT=2 # tune 0..20 step 2
read -r sight < sight.txt
echo $((DRAW + LIFT + sight))
