# A bot of the format-1 database. Its runs hold a hash of this file, so never edit it.
AIM=20 # tune 0..100
echo "$AIM"
