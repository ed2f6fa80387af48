import com.machinezoo.sourceafis.FingerprintCompatibility;
import com.machinezoo.sourceafis.FingerprintMatcher;
import com.machinezoo.sourceafis.FingerprintTemplate;
import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Takes a gallery and queries, as files of ISO 19794-2:2005 records. Writes big-endian doubles:
 * each query's score against each print, and then the mean milliseconds per query.
 *
 * <p>SourceAFIS's own importer turns the angles to its clockwise convention, and reads every
 * minutia of unknown type as an ending, so that types neither help nor hinder it.
 */
final class SourceAfisPeer {
    private static final int LENGTH_OFFSET = 8;
    private static final int WARM_UP_QUERIES = 5;

    private static List<FingerprintTemplate> read(String path) throws IOException {
        var bytes = ByteBuffer.wrap(Files.readAllBytes(Path.of(path)));
        var templates = new ArrayList<FingerprintTemplate>();
        while (bytes.hasRemaining()) {
            var record = new byte[bytes.getInt(bytes.position() + LENGTH_OFFSET)];
            bytes.get(record);
            templates.add(FingerprintCompatibility.importTemplate(record));
        }
        return templates;
    }

    private static double[] search(FingerprintTemplate query, List<FingerprintTemplate> gallery) {
        return gallery.stream().mapToDouble(new FingerprintMatcher(query)::match).toArray();
    }

    public static void main(String[] arguments) throws IOException {
        var gallery = read(arguments[0]);
        var queries = read(arguments[1]);
        queries.stream().limit(WARM_UP_QUERIES).forEach(query -> search(query, gallery));
        long nanoseconds = 0;
        try (var output = new DataOutputStream(new BufferedOutputStream(System.out))) {
            for (var query : queries) {
                long start = System.nanoTime();
                double[] scores = search(query, gallery);
                nanoseconds += System.nanoTime() - start;
                for (double score : scores) {
                    output.writeDouble(score);
                }
            }
            output.writeDouble(nanoseconds / 1e6 / queries.size());
        }
    }
}
