/*
 * The JVM's entry points: the native methods of the worker's class CloneLibrary, which documents
 * them. The library is loaded as an agent, because System.load warns from JDK 24 on.
 */
#include "tool.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

jvmtiEnv *jvmti;

/* How long the JVM had been up when this clone began. */
static jlong inherited_uptime_ms;
static int64_t loaded_at_ms;
typedef jlong (*time_getter)(JNIEnv *, jobject);
static time_getter real_start_time, real_uptime;

static jlong start_time(JNIEnv *env, jobject bean) {
  return real_start_time(env, bean) + inherited_uptime_ms;
}

static jlong uptime(JNIEnv *env, jobject bean) {
  jlong own = real_uptime(env, bean) - inherited_uptime_ms;
  return own > 0 ? own : 1;
}

/* Makes RuntimeMXBean count from the start of the clone. */
// cppcheck-suppress constParameter ; JVMTI sets the signature
static void JNICALL on_bind(jvmtiEnv *tool, JNIEnv *env, jthread thread, jmethodID method,
                            void *address, void **replacement) {
  (void)thread;
  char *name;
  jclass owner;
  char *owner_name;
  if (env == NULL || (*tool)->GetMethodName(tool, method, &name, NULL, NULL) != JVMTI_ERROR_NONE) {
    return;
  }
  /* An agent lists the loaded classes for the first time. */
  if (strcmp(name, "getAllLoadedClasses0") == 0 || strcmp(name, "getInitiatedClasses0") == 0) {
    preloaded_on_listing();
  }
  bool is_start_time = strcmp(name, "getStartupTime") == 0;
  if ((is_start_time || strcmp(name, "getUptime0") == 0) &&
      (*tool)->GetMethodDeclaringClass(tool, method, &owner) == JVMTI_ERROR_NONE &&
      (*tool)->GetClassSignature(tool, owner, &owner_name, NULL) == JVMTI_ERROR_NONE) {
    if (strcmp(owner_name, "Lsun/management/VMManagementImpl;") == 0) {
      *(is_start_time ? &real_start_time : &real_uptime) = (time_getter)address;
      *replacement = (void *)(is_start_time ? start_time : uptime);
    }
    (*tool)->Deallocate(tool, (unsigned char *)owner_name);
  }
  (*tool)->Deallocate(tool, (unsigned char *)name);
}

/*
 * Only in a clone, whose file of performance counters this library removes. HotSpot would sleep for
 * a millisecond before it frees them.
 */
// cppcheck-suppress constParameter ; JVMTI sets the signature
static void JNICALL on_death(jvmtiEnv *tool, JNIEnv *env) {
  (void)tool;
  (void)env;
  bool *used = hotspot_flag("UsePerfData");
  const bool *saved = hotspot_flag("PerfDataSaveToFile");
  const char *const *saved_as = hotspot_flag("PerfDataSaveFile");
  if (used != NULL && saved != NULL && !*saved && saved_as != NULL && *saved_as == NULL) {
    *used = false;
  }
}

/* Never fails: a JVM that cannot be cloned still has to start, to say why. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved) {
  (void)options;
  (void)reserved;
  /* Asked for this early, redefinition discards only the compiled code that it affects. */
  jvmtiCapabilities wanted = {
      .can_tag_objects = 1, .can_generate_native_method_bind_events = 1, .can_redefine_classes = 1};
  jvmtiEventCallbacks callbacks = {.NativeMethodBind = on_bind,
                                   .VMDeath = on_death,
                                   .DynamicCodeGenerated = compiler_on_stub,
                                   .ClassFileLoadHook = preloaded_on_definition};
  loaded_at_ms = monotonic_ms();
  if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK ||
      (*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE ||
      (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks) != JVMTI_ERROR_NONE ||
      (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_NATIVE_METHOD_BIND,
                                         NULL) != JVMTI_ERROR_NONE) {
    jvmti = NULL;
  }
  hotspot_inspect();
  return JNI_OK;
}

/* Throws the last failure unless ok. Returns ok. */
static bool require(JNIEnv *env, bool ok) {
  jclass type =
      ok || (*env)->ExceptionCheck(env) ? NULL : (*env)->FindClass(env, "java/io/IOException");
  if (type != NULL && (*env)->ThrowNew(env, type, last_failure()) != JNI_OK) {
    (*env)->FatalError(env, last_failure());
  }
  return ok;
}

static bool require_tool(JNIEnv *env, jvmtiError error) {
  return require(env, error == JVMTI_ERROR_NONE || fail("JVMTI reported error %d", error));
}

/* A NUL-terminated copy for the caller to free, or NULL. */
static char *copy_of(JNIEnv *env, jbyteArray bytes) {
  jsize length = (*env)->GetArrayLength(env, bytes);
  char *copy = calloc((size_t)length + 1, 1);
  if (copy == NULL) {
    fail_call("calloc");
  } else {
    (*env)->GetByteArrayRegion(env, bytes, 0, length, (jbyte *)copy);
  }
  return copy;
}

static jbyteArray freeze(JNIEnv *env, jclass self, jbyteArray socket, jbyteArray greeting,
                         jbyteArray discarded) {
  (void)self;
  char *texts[] = {copy_of(env, socket), copy_of(env, greeting), copy_of(env, discarded)};
  const struct clone_request *request = texts[0] != NULL && texts[1] != NULL && texts[2] != NULL
                                            ? server_freeze(texts[0], texts[1], texts[2])
                                            : NULL;
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    free(texts[i]);
  }
  if (!require(env, request != NULL)) {
    return NULL;
  }
  if (!identity_adopt(request)) {
    (*env)->FatalError(env, last_failure());
  }
  (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, NULL);
  inherited_uptime_ms = monotonic_ms() - loaded_at_ms;
  jsize length = (jsize)(request->variables_end - request->id);
  jbyteArray fields = (*env)->NewByteArray(env, length);
  if (fields != NULL) {
    (*env)->SetByteArrayRegion(env, fields, 0, length, (const jbyte *)request->id);
  }
  return fields;
}

/* HotSpot's record of a thread, or NULL if it has ended. */
static const void *record_of(JNIEnv *env, jobject thread) {
  jclass type = (*env)->FindClass(env, "java/lang/Thread");
  jfieldID field = type == NULL ? NULL : (*env)->GetFieldID(env, type, "eetop", "J");
  return field == NULL ? NULL : (void *)(*env)->GetLongField(env, thread, field);
}

static void locate_threads(JNIEnv *env, jclass self, jobject current) {
  (void)self;
  const void *record = record_of(env, current);
  require(env, record != NULL && hotspot_locate_threads(record));
}

static void hold_in_clones(JNIEnv *env, jclass self, jobject thread) {
  (void)self;
  threads_hold(record_of(env, thread));
}

static void stop_holding(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  threads_stop_holding();
}

static void listen_again(JNIEnv *env, jclass self) {
  (void)self;
  require(env, listeners_listen());
}

static void exit_at_once(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  identity_exit_at_once();
}

static void check_thread(JNIEnv *env, jclass self) {
  (void)self;
  require(env, glibc_check_revived_thread());
}

static jlong process_id(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  return getpid();
}

static jlong initialized_count(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  return hotspot_initialized_classes();
}

static jlong processor_millis(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  return clock() / (CLOCKS_PER_SEC / 1000);
}

static jlong swap_flag(JNIEnv *env, jclass self, jbyteArray name, jlong value) {
  (void)self;
  char *text = copy_of(env, name);
  /* The low half: some flags are 32 bits wide in one JDK and 64 in another. */
  int32_t *flag = text == NULL ? NULL : hotspot_flag(text);
  free(text);
  if (flag == NULL) {
    return -1;
  }
  jlong previous = *flag;
  *flag = (int32_t)value;
  return previous;
}

static void set_long(JNIEnv *env, jclass self, jobject owner, jobject field, jlong value) {
  (void)self;
  (*env)->SetLongField(env, owner, (*env)->FromReflectedField(env, field), value);
}

static void set_int(JNIEnv *env, jclass self, jobject owner, jobject field, jint value) {
  (void)self;
  (*env)->SetIntField(env, owner, (*env)->FromReflectedField(env, field), value);
}

static jboolean is_initialized(JNIEnv *env, jclass self, jclass type) {
  (void)self;
  jint status = 0;
  return require_tool(env, (*jvmti)->GetClassStatus(jvmti, type, &status)) &&
         (status & JVMTI_CLASS_STATUS_INITIALIZED) != 0;
}

/* Takes over an array that JVMTI allocated. */
static jobjectArray to_java(JNIEnv *env, jobject *objects, jint count) {
  jclass object = (*env)->EnsureLocalCapacity(env, 2) == JNI_OK
                      ? (*env)->FindClass(env, "java/lang/Object")
                      : NULL;
  jobjectArray array = object == NULL ? NULL : (*env)->NewObjectArray(env, count, object, NULL);
  for (jint i = 0; array != NULL && i < count; i++) {
    (*env)->SetObjectArrayElement(env, array, i, objects[i]);
  }
  return require_tool(env, (*jvmti)->Deallocate(jvmti, (unsigned char *)objects)) ? array : NULL;
}

static jobjectArray loaded_classes(JNIEnv *env, jclass self) {
  (void)self;
  jint count;
  jclass *classes;
  return require_tool(env, (*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
             ? to_java(env, classes, count)
             : NULL;
}

static jvmtiIterationControl JNICALL apply_tag(jlong class_tag, jlong size, jlong *tag,
                                               void *with) {
  (void)class_tag;
  (void)size;
  *tag = *(const jlong *)with;
  return JVMTI_ITERATION_CONTINUE;
}

static jobjectArray instances_of(JNIEnv *env, jclass self, jclass type) {
  (void)self;
  static jlong tag;
  jint count;
  jobject *objects;
  tag++;
  bool found =
      require_tool(env, (*jvmti)->IterateOverInstancesOfClass(jvmti, type, JVMTI_HEAP_OBJECT_EITHER,
                                                              apply_tag, &tag)) &&
      require_tool(env, (*jvmti)->GetObjectsWithTags(jvmti, 1, &tag, &count, &objects, NULL));
  return found ? to_java(env, objects, count) : NULL;
}

static void define_boot_class(JNIEnv *env, jclass self, jbyteArray bytes) {
  (void)self;
  char *copy = copy_of(env, bytes);
  if (require(env, copy != NULL)) {
    (*env)->DefineClass(env, NULL, NULL, (jbyte *)copy, (*env)->GetArrayLength(env, bytes));
  }
  free(copy);
}

static void redefine(JNIEnv *env, jclass self, jclass type, jbyteArray bytes) {
  (void)self;
  char *copy = copy_of(env, bytes);
  if (require(env, copy != NULL)) {
    jvmtiClassDefinition definition = {type, (*env)->GetArrayLength(env, bytes),
                                       (unsigned char *)copy};
    require_tool(env, (*jvmti)->RedefineClasses(jvmti, 1, &definition));
  }
  free(copy);
}

JNIEXPORT void JNICALL Java_dev_isorun_internal_worker_clone_CloneLibrary_bind(JNIEnv *env,
                                                                               jclass type) {
  static const JNINativeMethod methods[] = {
      {"freeze", "([B[B[B)[B", (void *)freeze},
      {"locateThreads", "(Ljava/lang/Thread;)V", (void *)locate_threads},
      {"holdInClones", "(Ljava/lang/Thread;)V", (void *)hold_in_clones},
      {"stopHolding", "()V", (void *)stop_holding},
      {"listenAgain", "()V", (void *)listen_again},
      {"exitAtOnce", "()V", (void *)exit_at_once},
      {"checkThread", "()V", (void *)check_thread},
      {"processId", "()J", (void *)process_id},
      {"initializedCount", "()J", (void *)initialized_count},
      {"processorMillis", "()J", (void *)processor_millis},
      {"openCompiler", "()Z", (void *)compiler_open},
      {"compile", "(Ljava/lang/Class;Ljava/lang/String;)V", (void *)compiler_compile},
      {"awaitCompiler", "()V", (void *)compiler_await},
      {"collectYoung", "()V", (void *)compiler_collect_young},
      {"discardCompiledCode", "()V", (void *)compiler_discard_all},
      {"busyMethods", "(Ljava/lang/Class;I)Ljava/lang/String;", (void *)compiler_busy_methods},
      {"watchPreloaded", "(Ljava/util/Set;Ljava/lang/ClassLoader;)Z", (void *)preloaded_watch},
      {"giveUpPreloaded", "()V", (void *)preloaded_give_up},
      {"swapFlag", "([BJ)J", (void *)swap_flag},
      {"setLong", "(Ljava/lang/Object;Ljava/lang/reflect/Field;J)V", (void *)set_long},
      {"setInt", "(Ljava/lang/Object;Ljava/lang/reflect/Field;I)V", (void *)set_int},
      {"isInitialized", "(Ljava/lang/Class;)Z", (void *)is_initialized},
      {"loadedClasses", "()[Ljava/lang/Object;", (void *)loaded_classes},
      {"instancesOf", "(Ljava/lang/Class;)[Ljava/lang/Object;", (void *)instances_of},
      {"defineBootClass", "([B)V", (void *)define_boot_class},
      {"redefine", "(Ljava/lang/Class;[B)V", (void *)redefine},
  };
  if (require(env, (jvmti != NULL || fail("this JVM has no JVMTI")) && hotspot_supported() &&
                       glibc_supported())) {
    jint result = (*env)->RegisterNatives(env, type, methods, sizeof methods / sizeof *methods);
    require(env, result == JNI_OK || fail("the library does not match the worker"));
  }
}

/* The test API carries the worker under another package name. */
JNIEXPORT void JNICALL
Java_dev_isorun_internal_api_shaded_worker_clone_CloneLibrary_bind(JNIEnv *env, jclass type) {
  Java_dev_isorun_internal_worker_clone_CloneLibrary_bind(env, type);
}
