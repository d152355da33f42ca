package org.apache.commons.standin;

import java.util.ArrayList;
import java.util.List;

/** Stands in for a library that a host's games share, and that is not as harmless as most. */
public class Library {
    public static int earlierGames;
    public static final List<Object> KEPT = new ArrayList<>();
}
