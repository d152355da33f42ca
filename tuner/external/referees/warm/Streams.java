package tuner;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.charset.Charset;

/** The host's standard streams, as it lends them to one game after another. None can be closed. */
final class Streams {
    private final PrintStream output = new PrintStream(new BufferedOutputStream(System.out));
    private final PrintStream errors = System.err;
    private final InputStream input = new Input();

    private volatile boolean isMuted;
    /** Between two reads, output is gathered: a turn's input can be hundreds of short lines. */
    private volatile boolean isGathering;

    /** Gives the next game its streams, without the input that the last one left unread. */
    void renew() throws IOException {
        input.read(new byte[input.available()]);
        isMuted = isGathering = false;
        String encoding = System.getProperty("stdout.encoding", Charset.defaultCharset().name());
        System.setIn(new BufferedInputStream(input));
        System.setOut(new PrintStream(new Output(output), false, encoding));
        System.setErr(new PrintStream(new Output(errors), false, encoding));
    }

    /** Sends the output that was gathered, and all that follows until the next read. */
    void flush() {
        isGathering = false;
        output.flush();
    }

    /** Drops whatever the game writes from now on. */
    void mute() {
        isMuted = true;
        flush();
    }

    private final class Input extends FileInputStream {
        Input() {
            super(FileDescriptor.in);
        }

        @Override
        public int read(byte[] bytes, int start, int length) throws IOException {
            flush();
            int count = super.read(bytes, start, length);
            isGathering = count > 0;
            return count;
        }

        @Override
        public void close() {}
    }

    private final class Output extends OutputStream {
        private final PrintStream real;

        Output(PrintStream real) {
            this.real = real;
        }

        @Override
        public void write(int oneByte) {
            write(new byte[] {(byte) oneByte}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int start, int length) {
            if (!isMuted) {
                real.write(bytes, start, length);
                if (!isGathering || real == errors) {
                    real.flush();
                }
            }
        }
    }
}
