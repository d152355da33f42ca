# The runs in tuner.db hold a hash of this file, so never edit it. Now and then a bow breaks.
wind=$1
shift
for archer; do
    miss=$(($($archer) + wind % 41 - 90))
    [ $((wind % 29)) = 0 ] && echo -1 || echo $((300 - ${miss#-}))
    wind=$((wind / 41))
done
echo "light=$((wind % 2))"
