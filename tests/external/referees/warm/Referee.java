import com.codingame.gameengine.runner.RefereeAgent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.apache.commons.standin.Library;

/**
 * A stand-in referee. The first seat scores its seed, and the second 10.
 *
 * <p>Its arguments are a habit, the seed and the bots. "spin" is a habit of all games, and "spin@12"
 * of that seed's alone. Each game adds its process and its seed to the file "games".
 */
class Referee {
    static int earlierGames;
    static final boolean IS_WARM =
            Referee.class.getClassLoader() != ClassLoader.getSystemClassLoader();

    public static void main(String[] args) throws Exception {
        if (args.length == 0) {
            relayed();
            return;
        }
        long seed = Long.parseLong(args[1]);
        note("games", ProcessHandle.current().pid() + " " + seed);
        if (args[0].startsWith("tells")) {
            tell(args[3], args[0], seed);
        }
        String[] habit = args[0].split("@");
        play(habit.length == 1 || habit[1].equals(args[1]) ? habit[0] : "", seed);
    }

    static void play(String habit, long seed) throws Exception {
        switch (habit) {
            case "statics":
                seed += earlierGames++ + Integer.getInteger("earlier", 0);
                seed += Locale.getDefault().equals(Locale.KOREA) ? 1 : 0;
                System.setProperty("earlier", "1");
                Locale.setDefault(Locale.KOREA);
                print(seed);
                System.out.close();
                return;
            case "exit":
                print(seed);
                try {
                    System.exit(0);
                } finally {
                    print(99);
                }
                return;
            case "late-thread":
                long score = seed;
                new Thread(() -> {
                    sleep(20);
                    print(score);
                    System.exit(0);
                }).start();
                return;
            case "hook":
                Hook.printAtExit(seed);
                return;
            case "ranks":
                System.out.println("{\"ranks\": [" + (seed > 10 ? "0, 1" : "1, 0") + "]}");
                return;
            case "status":
                print(seed);
                System.exit(3);
                return;
            case "throw":
                throw new IllegalStateException("no map");
            case "spin":
                while (true) {
                    Thread.onSpinWait();
                }
            case "library":
                seed += Library.earlierGames++;
                break;
            case "late-library":  // Its tag never repeats, which must not end the comparisons.
                print(seed + (Library.earlierGames++ > 10 ? 1 : 0));
                System.out.println("nanos=" + System.nanoTime());
                return;
            case "luck":
                seed = new Random().nextInt(1_000_000);
                break;
            case "rare-luck":  // It strikes the first warm game, and then a cold one.
                seed += Files.readAllLines(Path.of("games")).size() % 10 == 3 ? 1 : 0;
                break;
            case "late-bot":  // In a host, the first seat misses its first turn.
                seed = IS_WARM ? -1 : seed;
                break;
            case "crashing-bot":
                seed = -1;
                break;
            case "flaky-bot":  // Only the seed's first playing fails.
                String ending = " " + seed;
                List<String> games = Files.readAllLines(Path.of("games"));
                seed = games.stream().filter(game -> game.endsWith(ending)).count() == 1 ? -1 : seed;
                break;
            case "parallel":
                seed = IntStream.range(0, (int) seed).parallel().map(i -> 1).sum();
                break;
            case "leak":
                Library.KEPT.add(new byte[20 << 20]);
                break;
            case "daemon":
                Thread daemon = new Thread(() -> {
                    while (true) {
                        sleep(50);
                        System.out.println("not a score");
                    }
                });
                daemon.setDaemon(true);
                daemon.start();
                break;
            case "orphans":
                new ProcessBuilder("sh", "-c", "sleep 99 & echo $! >> orphans").start().waitFor();
                note("orphans", "" + new ProcessBuilder("sleep", "99").start().pid());
                break;
            case "pause":  // In a host, a long collection costs the first seat its turn.
                List<Object> live = new LinkedList<>();
                for (long took = 0; IS_WARM && took < 50_000_000; seed = 0) {
                    IntStream.range(0, 500_000).forEach(live::add);
                    long started = System.nanoTime();
                    System.gc();
                    took = System.nanoTime() - started;
                }
                break;
            case "poll":
                note("hastened", isHastened(() -> { RefereeAgent.sleep(); return 0; }) + " "
                        + isHastened(() -> { Thread.sleep(60_000); return 0; }));
                break;
            case "slow":
                sleep(IS_WARM ? 1000 : 0);
                break;
            default:
        }
        print(seed);
        if (habit.equals("halt")) {
            Runtime.getRuntime().halt(0);
        }
    }

    /** Starts a bot, and tells it things that have no effect on the scores. */
    static void tell(String command, String habit, long seed) throws Exception {
        int hint = habit.contains("library") ? Library.earlierGames++ : earlierGames++;
        long luck = habit.contains("luck") ? System.nanoTime() : 0;
        Process bot = new ProcessBuilder(command.split(" ")).start();
        bot.getOutputStream().write((seed + " " + hint + " ".repeat(2000) + luck + "\n").getBytes());
        bot.getOutputStream().flush();
        if (new Scanner(bot.getInputStream()).nextLong() != seed || bot.waitFor() != 0) {
            throw new IllegalStateException("The bot did not get its input.");
        }
    }

    /** Returns whether a sleep is the host's, which is shorter. It is interrupted at once. */
    static boolean isHastened(Callable<Integer> sleep) throws InterruptedException {
        Thread sleeper = new Thread(new FutureTask<>(sleep));
        sleeper.start();
        while (sleeper.getState() != Thread.State.TIMED_WAITING) {
            sleep(1);
        }
        String calls = Arrays.toString(sleeper.getStackTrace());
        sleeper.interrupt();
        sleeper.join();
        return calls.contains("tuner.Host.sleep");
    }

    /** Plays in ### lines. Seat 0 wins if it gives back a seed above 10. Seat 1 is never heard. */
    static void relayed() throws IOException {
        try (Scanner in = new Scanner(System.in)) {
            String seed = in.nextLine().substring("###Seed ".length());
            in.nextLine();
            note("games", ProcessHandle.current().pid() + " " + seed);
            int hint = Boolean.getBoolean("hint") ? Library.earlierGames++ : earlierGames++;
            System.out.println("###Input 0\n" + seed + " " + hint + "\n###Output 0 1");
            int answer = in.nextInt();
            System.out.println("###Input 1\n" + seed + "\n###Output 1 1");
            while (System.in.available() == 0) {
                sleep(1);
            }
            System.out.println(answer > 10 ? "###End 0 1" : "###End 1 0");
        }
    }

    /** A class of its own, which only the games with this habit load. */
    static class Hook {
        static void printAtExit(long score) {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> print(score)));
        }
    }

    static void print(long score) {
        System.out.println(score + "\n10");
    }

    static void note(String file, String line) throws IOException {
        Files.writeString(
                Path.of(file), line + "\n", StandardOpenOption.CREATE, StandardOpenOption.APPEND);
    }

    static void sleep(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException ignored) {
            // As careless referees do.
        }
    }
}
