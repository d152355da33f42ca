# The runs in tuner.db hold a hash of this file, so never edit it. The stone nearest to 90 wins.
ice=$1
shift
for thrower; do
    miss=$(($($thrower) + ice % 61 - 90))
    echo $((300 - ${miss#-}))
    ice=$((ice / 61))
done
echo "sheet=$((ice % 2))"
