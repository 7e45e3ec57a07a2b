/*
 * Finds the methods that have run often, and has HotSpot compile methods that have not run yet.
 *
 * Compiling goes through WhiteBox, the interface of HotSpot's own tests, which ordinary builds
 * have. It would initialize a method's class as it takes the method from reflection, so its
 * functions are called from here, while the thread's JNI table answers with the bare method.
 */
#include "tool.h"

#include <stdio.h>
#include <string.h>

enum { WITHOUT_PROFILING = 1, OPTIMIZED = 4, WHOLE_METHOD = -1, MOST_QUEUED = 128 };
enum { NATIVE_OR_ABSTRACT = 0x500, QUEUE_LIMIT_MS = 10000 };

static jboolean (*enqueue)(JNIEnv *, jobject, jobject, jint, jint);
static jboolean (*is_queued)(JNIEnv *, jobject, jobject);
static jint (*level_of)(JNIEnv *, jobject, jobject, jboolean);
static void (*discard_all)(JNIEnv *, jobject);
static void (*collect_young)(JNIEnv *, jobject);

static jniNativeInterface own_table;
static jmethodID queued[MOST_QUEUED];
static size_t queued_count;

static jmethodID JNICALL as_method(JNIEnv *env, jobject method) {
  (void)env;
  return (jmethodID)method;
}

static jint JNICALL take_functions(JNIEnv *env, jclass type, const JNINativeMethod *methods,
                                   jint count) {
  (void)env;
  (void)type;
  const struct {
    const char *name, *signature;
    void *into;
  } wanted[] = {
      {"enqueueMethodForCompilation0", "(Ljava/lang/reflect/Executable;II)Z", &enqueue},
      {"isMethodQueuedForCompilation0", "(Ljava/lang/reflect/Executable;)Z", &is_queued},
      {"getMethodCompilationLevel0", "(Ljava/lang/reflect/Executable;Z)I", &level_of},
      {"deoptimizeAll", "()V", &discard_all},
      {"youngGC", "()V", &collect_young},
  };
  for (jint i = 0; i < count; i++) {
    for (size_t w = 0; w < sizeof wanted / sizeof *wanted; w++) {
      if (strcmp(methods[i].name, wanted[w].name) == 0 &&
          strcmp(methods[i].signature, wanted[w].signature) == 0) {
        memcpy(wanted[w].into, &methods[i].fnPtr, sizeof methods[i].fnPtr);
      }
    }
  }
  return JNI_OK;
}

static bool is_open(void) {
  return enqueue != NULL && is_queued != NULL && level_of != NULL && discard_all != NULL;
}

void JNICALL compiler_on_stub(jvmtiEnv *tool, const char *name, const void *entry, jint length) {
  (void)tool;
  (void)length;
  calls_note_stub(name, entry);
}

static void list_stubs(void) {
  jvmtiEvent event = JVMTI_EVENT_DYNAMIC_CODE_GENERATED;
  if ((*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL) == JVMTI_ERROR_NONE) {
    (*jvmti)->GenerateEvents(jvmti, event);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, event, NULL);
  }
}

jboolean compiler_open(JNIEnv *env, jclass self) {
  /* class jdk.test.whitebox.WhiteBox { public static native void registerNatives(); } */
  static const char box_class[] = "\xca\xfe\xba\xbe\0\0\0\64\0\7"
                                  "\1\0\32jdk/test/whitebox/WhiteBox\7\0\1"
                                  "\1\0\20java/lang/Object\7\0\3"
                                  "\1\0\17registerNatives\1\0\3()V"
                                  "\0\41\0\2\0\4\0\0\0\0\0\1\1\11\0\5\0\6\0\0\0\0";
  (void)self;
  bool *allowed = hotspot_flag("WhiteBoxAPI");
  /* If the flag is set, the tests bring that class themselves. */
  if (is_open() || allowed == NULL || *allowed || !hotspot_counts_calls()) {
    return is_open();
  }
  jclass box = (*env)->DefineClass(env, NULL, NULL, (const jbyte *)box_class, sizeof box_class - 1);
  jmethodID start =
      box == NULL ? NULL : (*env)->GetStaticMethodID(env, box, "registerNatives", "()V");
  if (start != NULL) {
    JNIEnv real = *env;
    own_table = *real;
    own_table.RegisterNatives = take_functions;
    own_table.FromReflectedMethod = as_method;
    *allowed = true;
    *env = &own_table;
    real->CallStaticVoidMethod(env, box, start);
    *env = real;
    *allowed = false;
    list_stubs();
  }
  (*env)->ExceptionClear(env);
  return is_open();
}

/* HotSpot looks through its whole queue for each method, so that is kept short. */
static void await_place(JNIEnv *env, size_t place) {
  int64_t deadline = monotonic_ms() + QUEUE_LIMIT_MS;
  while (queued[place] != NULL && is_queued(env, NULL, (jobject)queued[place]) &&
         monotonic_ms() < deadline) {
    pause_us(1000);
  }
  queued[place] = NULL;
}

/* Its name and descriptor, as in "size()I". False if they do not fit. */
static bool describe(jmethodID method, char *into, size_t size) {
  char *name, *descriptor;
  if ((*jvmti)->GetMethodName(jvmti, method, &name, &descriptor, NULL) != JVMTI_ERROR_NONE) {
    return false;
  }
  bool fits = (size_t)snprintf(into, size, " %s%s ", name, descriptor) < size;
  (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)descriptor);
  return fits;
}

static bool is_wanted(jmethodID method, const char *names) {
  char text[1024];
  jint modifiers;
  return describe(method, text, sizeof text) && strstr(names, text) != NULL &&
         (*jvmti)->GetMethodModifiers(jvmti, method, &modifiers) == JVMTI_ERROR_NONE &&
         (modifiers & NATIVE_OR_ABSTRACT) == 0;
}

/* Which of their methods a call goes to is decided by Java code, as the call is linked. */
static bool is_of_method_handles(jclass type) {
  static const char package[] = "Ljava/lang/invoke/";
  char *name;
  if ((*jvmti)->GetClassSignature(jvmti, type, &name, NULL) != JVMTI_ERROR_NONE) {
    return true;
  }
  bool within = strncmp(name, package, sizeof package - 1) == 0;
  (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
  return within;
}

void compiler_compile(JNIEnv *env, jclass self, jclass type, jstring names) {
  (void)self;
  jint count;
  jmethodID *methods;
  if ((*jvmti)->GetClassMethods(jvmti, type, &count, &methods) != JVMTI_ERROR_NONE) {
    return;
  }
  bool has_fixed_calls = !is_of_method_handles(type);
  JNIEnv real = *env;
  const char *text = real->GetStringUTFChars(env, names, NULL);
  *env = &own_table;
  for (jint i = 0; text != NULL && i < count; i++) {
    if (!is_wanted(methods[i], text)) {
      continue;
    }
    if (has_fixed_calls) {
      calls_note_method(methods[i]);
    }
    jint level = level_of(env, NULL, (jobject)methods[i], false);
    if (level != WITHOUT_PROFILING && level != OPTIMIZED) {
      size_t place = queued_count++ % MOST_QUEUED;
      await_place(env, place);
      enqueue(env, NULL, (jobject)(queued[place] = methods[i]), WITHOUT_PROFILING, WHOLE_METHOD);
    }
  }
  *env = real;
  real->ReleaseStringUTFChars(env, names, text);
  (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

void compiler_await(JNIEnv *env, jclass self) {
  (void)self;
  JNIEnv real = *env;
  *env = &own_table;
  for (size_t place = 0; place < MOST_QUEUED; place++) {
    await_place(env, place);
  }
  *env = real;
}

void compiler_discard_all(JNIEnv *env, jclass self) {
  (void)self;
  discard_all(env, NULL);
}

void compiler_collect_young(JNIEnv *env, jclass self) {
  (void)self;
  if (collect_young != NULL) {
    collect_young(env, NULL);
  }
}

jstring compiler_busy_methods(JNIEnv *env, jclass self, jclass type, jint least) {
  (void)self;
  static char text[1 << 16];
  size_t length = 0;
  jint count;
  jmethodID *methods;
  if (!hotspot_counts_calls() ||
      (*jvmti)->GetClassMethods(jvmti, type, &count, &methods) != JVMTI_ERROR_NONE) {
    return NULL;
  }
  for (jint i = 0; i < count; i++) {
    /* Up to JDK 25, a method's id points to the address of HotSpot's record. */
    const void *record = *(const void *const *)methods[i];
    if (hotspot_work_of(record) >= (unsigned)least &&
        describe(methods[i], text + length, sizeof text - length)) {
      length += strlen(text + length) - 1;
    }
  }
  text[length] = '\0';
  (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
  return length == 0 ? NULL : (*env)->NewStringUTF(env, text + 1);
}
