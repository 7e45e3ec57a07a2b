package dev.isorun.internal.fork.launch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.isorun.internal.fork.launch.SlurmNodes.Node;
import org.junit.jupiter.api.Test;

class SlurmNodesTest {
  private static final SlurmNodes CLUSTER =
      SlurmNodes.ofCluster(
          """
          sinfo: error: an unknown key in slurm.conf
          login 8 (null)
          g1 64 gpu:a100:4(S:0-1),shard:gpu:16
          g1 64 gpu:a100:4(S:0-1),shard:gpu:16
          g2 32 mps:100,gpu:1g.5gb:2(S:0),gpu:1
          """);

  @Test
  void readsEachNodeOnceWithAllItsKindsOfGpu() {
    assertThat(CLUSTER.nodes()).containsExactly(new Node(8, 0), new Node(64, 4), new Node(32, 3));
  }

  @Test
  void countsTheBestNodesAndOnlyWholeSetsOfGpus() {
    assertThat(CLUSTER.cpus(2)).isEqualTo(96);
    assertThat(CLUSTER.gpus(1, 1)).isEqualTo(4);
    assertThat(CLUSTER.gpus(3, 2)).isEqualTo(6);
    assertThat(CLUSTER.gpus(3, 5)).isZero();
  }

  @Test
  void readsAnAllocation() {
    String details =
        """
           JOB_GRES=gpu:6
             Nodes=node[1-2] CPU_IDs=0-3 Mem=0 GRES=gpu:2(IDX:0-1)
             Nodes=node3 CPU_IDs=0-1 Mem=0 GRES=gpu:2(IDX:0,3)
        """;

    assertThat(SlurmNodes.ofJob("4(x2),2", details).nodes())
        .containsExactly(new Node(4, 2), new Node(4, 2), new Node(2, 2));
    assertThat(SlurmNodes.ofJob("1", "  Nodes=a CPU_IDs=0 Mem=0 GRES=\n").nodes())
        .containsExactly(new Node(1, 0));
  }
}
