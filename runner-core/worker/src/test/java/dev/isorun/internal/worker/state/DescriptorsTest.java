package dev.isorun.internal.worker.state;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.Closeable;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(value = OS.LINUX, disabledReason = "descriptors are read from Linux's /proc")
class DescriptorsTest {
  private final List<Closeable> opened = new ArrayList<>();

  private <T extends Closeable> T keep(T resource) {
    opened.add(resource);
    return resource;
  }

  @AfterEach
  void closeAll() throws IOException {
    for (Closeable resource : opened) {
      resource.close();
    }
  }

  @Test
  void everyBoundPortIsFoundAmongConnections() throws IOException {
    InetAddress loopback = InetAddress.getByName("127.0.0.1");
    List<String> ports = new ArrayList<>();
    for (int i = 0; i < 50; i++) {
      ServerSocket server = keep(new ServerSocket(0, 1, loopback));
      keep(new Socket(loopback, server.getLocalPort()));
      keep(server.accept());
      ports.add("127.0.0.1:" + server.getLocalPort());
    }
    ports.add("127.0.0.1:" + keep(new DatagramSocket(0, loopback)).getLocalPort());

    assertThat(Descriptors.bound(Descriptors.open()).values()).containsAll(ports);
  }
}
