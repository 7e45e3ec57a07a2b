package dev.isorun.internal.fork.clone.setup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.isorun.internal.fork.base.FileTrees;
import dev.isorun.internal.fork.clone.Cloner;
import dev.isorun.internal.fork.clone.TemplateFamily;
import dev.isorun.internal.fork.clone.plan.CloneRequest;
import dev.isorun.internal.fork.clone.template.CannotClone;
import dev.isorun.internal.fork.clone.template.CloneLauncher;
import dev.isorun.internal.fork.clone.template.ReplaceableClone;
import dev.isorun.internal.fork.clone.template.Template;
import dev.isorun.internal.fork.clone.template.TemplateBuilder;
import dev.isorun.internal.fork.clone.template.TemplatePool;
import dev.isorun.internal.fork.code.ProjectCode;
import dev.isorun.internal.fork.jvm.Jvm;
import dev.isorun.internal.fork.os.ProcessControl;
import dev.isorun.internal.fork.process.ForkFiles;
import dev.isorun.internal.fork.process.ForkHost;
import dev.isorun.internal.fork.process.WorkerRequest;
import dev.isorun.internal.worker.protocol.CloneProtocol;
import dev.isorun.internal.worker.protocol.Message;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Finds the forks that have a set-up in common, and has it run once for them. Thread-safe. */
public final class SharedSetUps {
  private static final Pattern SLOT_PLACEHOLDER = Pattern.compile("(?i)\\$\\{isorun[._]slot");
  private static final Pattern SLOT_NAME = Pattern.compile(SetUpKey.SLOT);
  private static final Pattern TEMPORARY_PLACEHOLDER = Pattern.compile("\\$\\{java\\.io\\.tmpdir");

  private final ForkHost host;
  private final TemplatePool pool;
  private final TemplateBuilder builder;
  private final Cloner.Messages messages;
  private final Map<Jvm, SpringGroups> spring = new ConcurrentHashMap<>();
  private final Map<SetUpKey, SetUpGroup> groups = new ConcurrentHashMap<>();
  private final Set<String> warned = ConcurrentHashMap.newKeySet();

  public SharedSetUps(
      ForkHost host, TemplatePool pool, TemplateBuilder builder, Cloner.Messages messages) {
    this.host = host;
    this.pool = pool;
    this.builder = builder;
    this.messages = messages;
  }

  /** Asks Spring about those of a family's forks that use it. Call before {@link #expect}. */
  public void findSpringContexts(TemplateFamily family, List<CloneRequest> demands) {
    Map<Jvm, List<CloneRequest>> byJvm =
        demands.stream()
            .filter(
                demand ->
                    demand.sharing() != CloneRequest.Sharing.NOTHING && family.usesSpring(demand))
            .collect(Collectors.groupingBy(demand -> SetUpKey.withoutSlot(demand.jvm())));
    byJvm.forEach(
        (jvm, users) -> {
          if (users.size() > 1 && !host.isCancelled()) {
            findSpringContexts(family, jvm, users);
          }
        });
  }

  private void findSpringContexts(TemplateFamily family, Jvm jvm, List<CloneRequest> users) {
    Set<String> classes = new TreeSet<>();
    users.forEach(
        demand -> demand.targets().forEach(target -> classes.add(SetUpKey.classOf(target))));
    try {
      Runnable warmUp = () -> family.prepare(users.get(0));
      spring.put(
          jvm,
          new SpringGroups(
              classes, users.get(0).jvm(), family.forHelper(), family.code(), builder, warmUp));
    } catch (CannotClone e) {
      if (!host.isCancelled()) {
        warnOnce(
            "Spring contexts are not shared, because " + e.reason(),
            ". --isolation class would build fewer");
      }
    }
  }

  /** Announces a fork. Returns what it has in common with others, or null. */
  public @Nullable SetUpKey expect(CloneRequest demand) {
    SetUpKey key = keyOf(demand);
    if (key != null) {
      groups.computeIfAbsent(key, unused -> new SetUpGroup()).expect();
    }
    return key;
  }

  /** Whether the fork has its set-up in common with another. */
  public boolean isShared(CloneRequest demand) {
    SetUpKey key = groups.isEmpty() ? null : keyOf(demand);
    SetUpGroup group = key == null ? null : groups.get(key);
    return group != null && group.size() > 1;
  }

  private @Nullable SetUpKey keyOf(CloneRequest demand) {
    if (demand.sharing() == CloneRequest.Sharing.NOTHING) {
      return null;
    }
    SpringGroups known = spring.isEmpty() ? null : spring.get(SetUpKey.withoutSlot(demand.jvm()));
    SetUpKey key = known == null ? null : known.keyOf(demand);
    return key == null && demand.sharing() == CloneRequest.Sharing.ANY_SETUP
        ? SetUpKey.ofClass(demand, false)
        : key;
  }

  /**
   * Starts a fork for which {@link #isShared} holds. Null if it has to run its set-up alone.
   *
   * @param warm the template that the fork would otherwise be a clone of
   */
  public ProcessControl.@Nullable Family start(
      CloneRequest demand,
      Template warm,
      ProjectCode code,
      WorkerRequest request,
      ForkFiles files,
      ReplaceableClone.Replacement replacement)
      throws IOException {
    SetUpKey key = requireNonNull(keyOf(demand));
    SetUpGroup group = requireNonNull(groups.get(key));
    Member member = new Member(key, group, demand, request, files, replacement);
    SetUpGroup.Role role = group.enter(member.slot(), host::isCancelled);
    if (role instanceof SetUpGroup.Follows follows) {
      return member.follow(follows.setUp());
    }
    return role instanceof SetUpGroup.Leads ? member.lead(warm, code) : null;
  }

  /** Says it once for each kind of reason, however many classes and ports that holds for. */
  private void warnOnce(String reason, String advice) {
    if (warned.add(reason.replaceAll("^.*because |\\d+|/\\S*", ""))) {
      messages.warn().accept(reason + advice);
    } else {
      messages.debug().accept("cloning: " + reason);
    }
  }

  /** One fork of a group. */
  private final class Member {
    private final SetUpKey key;
    private final SetUpGroup group;
    private final CloneRequest demand;
    private final WorkerRequest request;
    private final ForkFiles files;
    private final ReplaceableClone.Replacement replacement;
    private final String testClass;

    Member(
        SetUpKey key,
        SetUpGroup group,
        CloneRequest demand,
        WorkerRequest request,
        ForkFiles files,
        ReplaceableClone.Replacement replacement) {
      this.key = key;
      this.group = group;
      this.demand = demand;
      this.request = request;
      this.files = files;
      this.replacement = replacement;
      this.testClass = SetUpKey.classOf(demand.targets().get(0));
    }

    String slot() {
      return requireNonNullElse(demand.jvm().environment().get(SetUpKey.SLOT), "");
    }

    String description() {
      return (key.spring() ? "the Spring context of " : "the set-up of ") + testClass;
    }

    ProcessControl.@Nullable Family follow(FrozenSetUp setUp) {
      try {
        return new ReplaceableClone(setUp.launch(request, host, files), files, replacement) {
          @Override
          public void release() {
            group.leave(setUp);
          }
        };
      } catch (CannotClone e) {
        group.giveUp();
        warnOnce(description() + " is no longer shared, because " + e.reason(), "");
        setUp.template.retire();
        group.leave(setUp);
        return null;
      }
    }

    ProcessControl.@Nullable Family lead(Template warm, ProjectCode code) throws IOException {
      ProcessControl.Family leader = null;
      try {
        Template template = pool.open(description());
        List<Message> jobs = new ArrayList<>(request.jobs());
        jobs.add(
            0,
            new Message(CloneProtocol.SHARE)
                .with("socket", template.socket())
                .with("scope", key.scope())
                .with("contextOf", key.spring() ? testClass : null));
        Path temporary = Files.createDirectory(FrozenSetUp.temporaryOf(template));
        ProcessControl.Family clone =
            CloneLauncher.launch(
                warm,
                new WorkerRequest(request.jvm(), jobs, request.maxFailures()),
                host,
                files,
                temporary);
        leader = new SetUpLeader(clone, files, replacement, template, owner(template, warm, code));
      } catch (CannotClone e) {
        messages
            .debug()
            .accept("cloning: " + description() + " is not shared, because " + e.reason());
      } finally {
        if (leader == null) {
          group.giveUp();
        }
      }
      return leader;
    }

    private SetUpLeader.Owner owner(Template template, Template warm, ProjectCode code) {
      return new SetUpLeader.Owner() {
        @Override
        public FrozenSetUp accept(Process frozen) throws CannotClone {
          boolean namesTemporary =
              (key.scope().equals(CloneProtocol.CLASS)
                      && code.usageOf(testClass).has(ProjectCode.Feature.TEMPORARY_DIRECTORY))
                  || (key.spring() && code.mentions(TEMPORARY_PLACEHOLDER));
          FrozenSetUp setUp = new FrozenSetUp(template, demand.jvm(), namesTemporary);
          template.own(frozen);
          pool.admit(template);
          warm.disown(frozen);
          boolean bySlot =
              template.greeting().all("variable").contains(SetUpKey.SLOT)
                  || (key.spring() && code.mentions(SLOT_PLACEHOLDER))
                  || (template.greeting().flag("allVariables") && code.mentions(SLOT_NAME));
          group.frozen(setUp, slot(), bySlot);
          messages
              .debug()
              .accept(
                  "cloning: %s is a template for %d forks (pid %d, %d MB)%s%s"
                      .formatted(
                          description(),
                          group.size(),
                          frozen.pid(),
                          template.bytes() >> 20,
                          bySlot ? ", in this slot only since it reads the slot" : "",
                          setUp.isExclusive()
                              ? ", one at a time since they all use " + setUp.commonFile()
                              : ""));
          return setUp;
        }

        @Override
        public ProcessControl.Family launch(FrozenSetUp setUp) throws CannotClone {
          return setUp.launch(request, host, files);
        }

        @Override
        public void notShared(@Nullable String reason) {
          group.giveUp();
          if (reason != null) {
            warnOnce(
                description() + " is not shared, because " + reason,
                ". Its %d forks set up for themselves; isolation = \"class\" in an [[override]] would be quicker"
                    .formatted(group.size()));
          }
        }

        @Override
        public void ended(@Nullable FrozenSetUp setUp) {
          if (setUp == null) {
            FileTrees.delete(template.directory());
          } else {
            group.leave(setUp);
          }
        }
      };
    }
  }
}
