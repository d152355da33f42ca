# The study in tuner.db holds a hash of this file, so never edit it.
worth=$((40 + $1 % 47))
shift
for bidder; do
    miss=$(($($bidder) - worth))
    echo $((200 - ${miss#-}))
done
