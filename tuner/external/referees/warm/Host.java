package tuner;

import java.io.FileInputStream;
import java.io.PrintStream;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Properties;
import java.util.Scanner;
import java.util.TimeZone;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.concurrent.locks.LockSupport;

/**
 * Runs a referee's main class once for each request, as a new JVM would.
 *
 * <p>Its arguments are the main class, a file of requests and a file for replies. A request is the
 * number of a game's arguments and then each of them, all ended by NUL. The replies are lines:
 * "started", perhaps "paused", and "ended STATUS". Games use this process's standard streams.
 *
 * <p>If a game leaves anything behind that could reach the next, the host exits with that game's
 * status instead, just as the referee's own JVM would have.
 */
public final class Host {
    /** A pause of this length is half a turn at CodinGame, where the referee times the bots. */
    private static final long MAX_PAUSE_MILLIS = 25;
    private static final long POLL_MILLIS = 10;
    /** How long a game's remaining threads have to end, once they are interrupted. */
    private static final long STOP_MILLIS = 100;
    /** Old garbage is collected between games when this much has gathered: that takes long. */
    private static final long MAX_GARBAGE_BYTES = 32 << 20;
    private static final long MAX_LEAKED_BYTES = 64 << 20;

    private static final ThreadGroup GAME_THREADS = new ThreadGroup("main");
    private static final Streams STREAMS = new Streams();

    private static volatile GameLoader loader;
    private static volatile boolean isOver;
    private static volatile int status;
    private static long firstLiveBytes;
    private static long lastLiveBytes;

    public static void main(String[] options) throws Exception {
        Scanner requests = new Scanner(new FileInputStream(options[1]), StandardCharsets.UTF_8);
        requests.useDelimiter("\0");
        PrintStream replies = new PrintStream(options[2]);
        String[] paths = System.getProperty("java.class.path").split(":", 2);  // Ours comes first.
        System.setProperty("java.class.path", paths[1]);
        GameLoader.Libraries libraries = new GameLoader.Libraries(paths[1]);
        Runnable restoreSettings = savedSettings();
        Runtime.getRuntime().addShutdownHook(new Thread(STREAMS::flush));

        while (requests.hasNext()) {
            String[] arguments = new String[Integer.parseInt(requests.next())];
            Arrays.setAll(arguments, index -> requests.next());
            restoreSettings.run();
            STREAMS.renew();
            loader = new GameLoader(libraries);
            replies.println("started");
            play(options[0], arguments, replies);
            if (loader.needsRealExit() || !stopThreads() || hasLeaked()) {
                System.exit(status);
            }
            replies.println("ended " + (status & 0xff));
        }
        System.exit(0);
    }

    /** Ends the game. The game's classes call this where they would call System.exit. */
    public static synchronized void exit(int code) {
        if (loader.needsRealExit()) {
            System.exit(code);
        }
        if (!isOver) {
            status = code;
            STREAMS.mute();
            isOver = true;
        }
        throw new Error("The game has ended.");
    }

    /**
     * Sleeps, for a tenth as long. CodinGame's engine calls this where it would sleep until its
     * referee's thread has answered, which would leave the core idle. No bot's clock runs then.
     */
    public static void sleep(long millis) throws InterruptedException {
        LockSupport.parkNanos(millis * 100_000);  // Thread.sleep rounds up to whole milliseconds.
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
    }

    /** Runs one game, until it exits or has only daemon threads left. */
    private static void play(String mainClass, String[] arguments, PrintStream replies)
            throws InterruptedException {
        status = 0;
        isOver = false;
        long paused = pausedMillis();
        Thread awaited = new Thread(GAME_THREADS, () -> runMain(mainClass, arguments), "main");
        awaited.setContextClassLoader(loader);
        awaited.start();
        while (awaited != null && !isOver) {
            awaited.join(POLL_MILLIS);
            STREAMS.flush();
            long before = paused;
            paused = pausedMillis();
            if (paused - before >= MAX_PAUSE_MILLIS) {
                replies.println("paused");
            }
            if (!awaited.isAlive()) {
                awaited = gameThreads().stream().filter(t -> !t.isDaemon()).findAny().orElse(null);
            }
        }
    }

    private static void runMain(String mainClass, String[] arguments) {
        try {
            Method main = loader.loadClass(mainClass).getMethod("main", String[].class);
            main.setAccessible(true);
            main.invoke(null, (Object) arguments);
        } catch (Throwable error) {
            if (!isOver) {
                status = 1;
                GAME_THREADS.uncaughtException(Thread.currentThread(),
                        error instanceof InvocationTargetException ? error.getCause() : error);
            }
        }
    }

    /** Interrupts the threads that the game left running, and returns whether they all ended. */
    private static boolean stopThreads() throws InterruptedException {
        isOver = true;
        STREAMS.mute();
        long deadline = System.nanoTime() + STOP_MILLIS * 1_000_000;
        gameThreads().forEach(Thread::interrupt);
        while (!gameThreads().isEmpty() || !ForkJoinPool.commonPool().isQuiescent()) {
            if (System.nanoTime() > deadline) {
                return false;
            }
            Thread.sleep(1);
        }
        return true;
    }

    /** Returns the games' living threads, less those of Java's own pool for parallel streams. */
    private static List<Thread> gameThreads() {
        Thread[] found = new Thread[GAME_THREADS.activeCount() + 64];
        List<Thread> threads = new ArrayList<>(
                Arrays.asList(found).subList(0, GAME_THREADS.enumerate(found)));
        threads.removeIf(thread -> thread instanceof ForkJoinWorkerThread
                && ((ForkJoinWorkerThread) thread).getPool() == ForkJoinPool.commonPool());
        return threads;
    }

    /** Collects garbage if it is time to, and returns whether too much has outlived its game. */
    private static boolean hasLeaked() {
        if (firstLiveBytes == 0 || lastingBytes() > lastLiveBytes + MAX_GARBAGE_BYTES) {
            System.gc();
            lastLiveBytes = lastingBytes();
            if (firstLiveBytes == 0) {
                firstLiveBytes = lastLiveBytes;
            }
        }
        return lastLiveBytes > firstLiveBytes + MAX_LEAKED_BYTES;
    }

    /** Returns the memory in use for old objects, classes and compiled code. */
    private static long lastingBytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(MemoryPoolMXBean::isUsageThresholdSupported)  // Not the young objects.
                .mapToLong(pool -> pool.getUsage().getUsed())
                .sum();
    }

    private static long pausedMillis() {
        long millis = 0;
        for (GarbageCollectorMXBean collector : ManagementFactory.getGarbageCollectorMXBeans()) {
            millis += collector.getCollectionTime();
        }
        return millis;
    }

    /** Returns an action that puts the JVM's global settings back to what they are now. */
    private static Runnable savedSettings() {
        Properties properties = (Properties) System.getProperties().clone();
        Locale locale = Locale.getDefault();
        Locale formats = Locale.getDefault(Locale.Category.FORMAT);
        return () -> {
            System.setProperties((Properties) properties.clone());
            Locale.setDefault(locale);
            Locale.setDefault(Locale.Category.FORMAT, formats);
            TimeZone.setDefault(null);
            Thread.setDefaultUncaughtExceptionHandler(null);
        };
    }
}
