"""Games that a user's referee program plays."""
