package com.codingame.gameengine.runner;

/** Stands in for the class of CodinGame's engine that sleeps until the referee has answered. */
public class RefereeAgent {
    public static void sleep() throws InterruptedException {
        Thread.sleep(60_000);
    }
}
