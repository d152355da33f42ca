package tuner;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URL;
import java.net.URLClassLoader;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.SecureClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Loads a referee's classes afresh for one game, so that their static fields start anew. */
final class GameLoader extends SecureClassLoader {
    private static final Map<String, ClassFile> FILES = new ConcurrentHashMap<>();

    private volatile boolean needsRealExit;

    GameLoader(Libraries libraries) {
        super(libraries);
    }

    /** Returns whether the game may have left work that Java does only when it exits. */
    boolean needsRealExit() {
        return needsRealExit;
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (name.equals(Host.class.getName())) {
            return Host.class;
        }
        ClassFile file = FILES.get(name);
        if (file == null) {
            try {
                file = new ClassFile(name.replace('.', '/') + ".class", getParent());
            } catch (IOException error) {
                throw new ClassNotFoundException(name, error);
            }
            FILES.put(name, file);
        }
        needsRealExit |= file.needsRealExit;
        return defineClass(name, file.bytes, 0, file.bytes.length, file.source);
    }

    /** Loads the libraries that all games share, and finds the class path's other files. */
    static final class Libraries extends URLClassLoader {
        /** These hold nothing of a game's, and are most of what a CodinGame referee loads. */
        private static final List<String> PACKAGES = List.of(
                "com.google.common.", "com.google.errorprone.", "com.google.gson.",
                "com.google.inject.", "com.google.thirdparty.", "jakarta.inject.", "javax.inject.",
                "org.aopalliance.", "org.apache.commons.", "org.apache.log4j.",
                "org.apache.logging.", "org.objectweb.asm.", "org.slf4j.", "ch.qos.logback.");

        Libraries(String classPath) throws IOException {
            super(new URL[0], getPlatformClassLoader());
            for (String entry : classPath.split(":", -1)) {
                addURL(new File(entry).getCanonicalFile().toURI().toURL());
            }
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (PACKAGES.stream().noneMatch(name::startsWith)) {
                throw new ClassNotFoundException(name);
            }
            return super.findClass(name);
        }
    }

    /** A class's bytes, in which some of Java's methods have become those of Host. */
    private static final class ClassFile {
        private static final String EXIT = "java/lang/System.exit(I)V";
        private static final String SLEEP = "java/lang/Thread.sleep(J)V";
        /** This class waits for the referee. The one that waits for bots is left as it is. */
        private static final String POLLER = "com/codingame/gameengine/runner/RefereeAgent.class";

        // The layout is in section 4.4 of the Java Virtual Machine Specification.
        private static final int POOL_COUNT_OFFSET = 8;
        private static final byte TEXT = 1, LONG = 5, DOUBLE = 6, CLASS = 7, METHOD = 10;
        /** The bytes that follow the tag of a constant other than a text, by tag. */
        private static final int[] SIZES = {
            0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

        final byte[] bytes;
        final CodeSource source;
        final boolean needsRealExit;

        ClassFile(String path, ClassLoader finder) throws IOException {
            URL url = finder.getResource(path);
            if (url == null) {
                throw new IOException("The class path has no " + path);
            }
            URLConnection connection = url.openConnection();
            URL root = connection instanceof JarURLConnection
                    ? ((JarURLConnection) connection).getJarFileURL()
                    : new URL(url, "./" + "../".repeat(path.split("/").length - 1));
            source = new CodeSource(root, (CodeSigner[]) null);
            try (InputStream stream = connection.getInputStream()) {
                List<String> replaced = path.equals(POLLER) ? List.of(EXIT, SLEEP) : List.of(EXIT);
                bytes = redirected(stream.readAllBytes(), replaced);
            }
            String text = new String(bytes, StandardCharsets.ISO_8859_1);
            needsRealExit = text.contains("addShutdownHook") || text.contains("deleteOnExit");
        }

        /** Adds Host to the pool of constants, and makes it the class of these methods. */
        private static byte[] redirected(byte[] original, List<String> replaced) {
            ByteBuffer file = ByteBuffer.wrap(original);
            int count = file.getChar(POOL_COUNT_OFFSET);
            int[] starts = new int[count];  // Of each constant, after its tag.
            List<Integer> methods = new ArrayList<>();
            int end = POOL_COUNT_OFFSET + 2;
            for (int index = 1; index < count; index++) {
                byte tag = original[end];
                starts[index] = end + 1;
                end += 1 + (tag == TEXT ? 2 + file.getChar(end + 1) : SIZES[tag]);
                if (tag == METHOD) {
                    methods.add(starts[index]);
                } else if (tag == LONG || tag == DOUBLE) {
                    index++;  // These take two places.
                }
            }
            for (int method : methods) {
                int owner = starts[file.getChar(method)], member = starts[file.getChar(method + 2)];
                String name = textAt(file, starts, owner) + "." + textAt(file, starts, member);
                if (replaced.contains(name + textAt(file, starts, member + 2))) {
                    file.putChar(method, (char) (count + 1));
                }
            }
            file.putChar(POOL_COUNT_OFFSET, (char) (count + 2));
            byte[] host = "tuner/Host".getBytes(StandardCharsets.US_ASCII);
            return ByteBuffer.allocate(original.length + host.length + 6)
                    .put(original, 0, end)
                    .put(TEXT).putChar((char) host.length).put(host)
                    .put(CLASS).putChar((char) count)
                    .put(original, end, original.length - end)
                    .array();
        }

        /** Returns the text whose index stands at this offset. */
        private static String textAt(ByteBuffer file, int[] starts, int offset) {
            int text = starts[file.getChar(offset)];
            return new String(file.array(), text + 2, file.getChar(text), StandardCharsets.UTF_8);
        }
    }
}
