echo 45
