package mpi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Resolves, as the JVM would, every member that a class built against the original may name. */
class LinkageTest {
  private static final MethodHandles.Lookup OUTSIDER = MethodHandles.publicLookup();

  @Test
  void everyPublicMemberOfTheOriginalLinks() throws IOException, ClassNotFoundException {
    List<String> missing = new ArrayList<>();
    int linked = 0;
    Class<?> owner = Object.class;
    try (InputStream list = LinkageTest.class.getResourceAsStream("members.txt")) {
      for (String line : new String(list.readAllBytes(), UTF_8).lines().toList()) {
        List<String> words = List.of(line.strip().split(" ", -1));
        if (line.startsWith("class ")) {
          owner = Class.forName("mpi." + words.get(1));
          assertThat(owner.getSuperclass()).isEqualTo(Class.forName(words.get(2)));
        } else if (line.startsWith(" ")) {
          for (String name : words.subList(2, words.size())) {
            try {
              link(owner, words.get(0), name, qualified(words.get(1)));
              linked++;
            } catch (ReflectiveOperationException e) {
              missing.add(e.getMessage());
            }
          }
        }
      }
    }
    assertThat(missing).isEmpty();
    assertThat(linked).isGreaterThan(500);
  }

  private static String qualified(String descriptor) {
    return descriptor.replaceAll("L([^;]+;)", "Lmpi/$1").replace("Lmpi/java/", "Ljava/");
  }

  private static Object link(Class<?> owner, String kind, String name, String descriptor)
      throws ReflectiveOperationException {
    MethodType type =
        MethodType.fromMethodDescriptorString(
            kind.equals("field") ? "()" + descriptor : descriptor, owner.getClassLoader());
    return switch (kind) {
      case "field" -> OUTSIDER.findStaticGetter(owner, name, type.returnType());
      case "static" -> OUTSIDER.findStatic(owner, name, type);
      case "new" -> owner.getConstructor(type.parameterArray());
      default -> OUTSIDER.findVirtual(owner, name, type);
    };
  }
}
