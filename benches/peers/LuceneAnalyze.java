import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.lucene.analysis.Analyzer;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.ar.ArabicAnalyzer;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/**
 * Prints the best time, in seconds, that Lucene's ArabicAnalyzer takes on one thread for one pass
 * over FILE, which holds one UTF-8 text a line. Reading the file and warming up are not timed.
 *
 * <p>Usage: java -cp lucene-core.jar:lucene-analyzers-common.jar LuceneAnalyze.java FILE
 */
public class LuceneAnalyze {
    private static final long WARM_UP_NANOS = 3_000_000_000L;
    private static final int TIMED_PASSES = 20;

    /** Written to so that the compiler cannot leave the work out. */
    private static volatile long sink;

    public static void main(String[] args) throws IOException {
        if (args.length != 1) {
            System.err.println("usage: LuceneAnalyze FILE");
            System.exit(2);
        }
        List<String> texts = Files.readAllLines(Path.of(args[0]));
        try (Analyzer analyzer = new ArabicAnalyzer()) {
            long warmUpStart = System.nanoTime();
            while (System.nanoTime() - warmUpStart < WARM_UP_NANOS) {
                pass(analyzer, texts);
            }
            long best = Long.MAX_VALUE;
            for (int i = 0; i < TIMED_PASSES; i++) {
                long start = System.nanoTime();
                pass(analyzer, texts);
                best = Math.min(best, System.nanoTime() - start);
            }
            System.out.println(best / 1e9);
        }
    }

    private static void pass(Analyzer analyzer, List<String> texts) throws IOException {
        long characters = 0;
        for (String text : texts) {
            try (TokenStream stream = analyzer.tokenStream("text", text)) {
                CharTermAttribute term = stream.addAttribute(CharTermAttribute.class);
                stream.reset();
                while (stream.incrementToken()) {
                    characters += term.length();
                }
                stream.end();
            }
        }
        sink = characters;
    }
}
