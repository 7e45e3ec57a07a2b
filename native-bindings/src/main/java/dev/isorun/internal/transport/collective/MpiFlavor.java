package dev.isorun.internal.transport.collective;

import java.util.List;

/** The two MPI ABIs. A handle is a global's address in Open MPI, and an integer in MPICH. */
public enum MpiFlavor {
  OPENMPI("Open MPI", "openmpi-bin", List.of("libmpi.so.40"), "OMPI_COMM_WORLD_SIZE", 1, 0),
  MPICH("MPICH", "mpich", List.of("libmpich.so.12", "libmpi.so.12"), "PMI_SIZE", -1, 1);

  private final String label;
  final String debianPackage;
  final List<String> files;

  /** Where this flavor's launcher puts the number of ranks. */
  final String sizeVariable;

  final long inPlace;
  final long statusIgnore;

  MpiFlavor(
      String label,
      String debianPackage,
      List<String> files,
      String sizeVariable,
      long inPlace,
      long statusIgnore) {
    this.label = label;
    this.debianPackage = debianPackage;
    this.files = files;
    this.sizeVariable = sizeVariable;
    this.inPlace = inPlace;
    this.statusIgnore = statusIgnore;
  }

  public String label() {
    return label;
  }
}
