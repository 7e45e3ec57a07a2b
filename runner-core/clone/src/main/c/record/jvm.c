/*
 * The native methods of the worker's class RecorderLibrary, which documents them.
 *
 * A JVM does not look for methods in a preloaded library, and an option to make it would show, and
 * would have to suit whatever JVM a wrapper starts. So the worker looks at a file with its class's
 * name, and the wrapper of stat binds the methods.
 */
#include "record.h"

#include <dlfcn.h>
#include <jni.h>
#include <string.h>

#define BIND_PREFIX "/proc/self/isorun-bind/"

static void note_setting(JNIEnv *env, jclass self, jstring name, jboolean is_property,
                         jboolean is_set) {
  (void)self;
  /* A character takes up to three bytes. Names that differ only further on count as one. */
  enum { LONGEST = 200 };
  char text[3 * LONGEST + 3] = "-D";
  jsize length = (*env)->GetStringLength(env, name);
  (*env)->GetStringUTFRegion(env, name, 0, length < LONGEST ? length : LONGEST, text + 2);
  if (log_is_on()) {
    (is_set ? setting_set : setting_read)(is_property ? text : text + 2);
  }
}

static jboolean variable_was_set(JNIEnv *env, jclass self) {
  (void)env;
  (void)self;
  return has_set_variable();
}

static void enter_phase(JNIEnv *env, jclass self, jint next) {
  (void)env;
  (void)self;
  set_phase((enum phase)next);
}

static void start_probes(JNIEnv *env, jclass self, jstring directory) {
  (void)self;
  const char *path = (*env)->GetStringUTFChars(env, directory, NULL);
  if (path != NULL) {
    probes_start(env, path);
    (*env)->ReleaseStringUTFChars(env, directory, path);
  }
}

static jboolean redefine(JNIEnv *env, jclass self, jclass type, jstring file) {
  (void)self;
  const char *path = (*env)->GetStringUTFChars(env, file, NULL);
  bool done = path != NULL && probes_redefine(type, path);
  if (path != NULL) {
    (*env)->ReleaseStringUTFChars(env, file, path);
  }
  return done;
}

static void open_member(JNIEnv *env, jclass self, jobject member) {
  (void)self;
  jclass type = (*env)->FindClass(env, "java/lang/reflect/AccessibleObject");
  jfieldID field = type == NULL ? NULL : (*env)->GetFieldID(env, type, "override", "Z");
  if (field != NULL) {
    (*env)->SetBooleanField(env, member, field, JNI_TRUE);
  }
}

/* Returns the old value, and keeps it if `value` is null. */
static jobject swap_field(JNIEnv *env, jclass self, jobject owner, jobject field, jobject value) {
  jfieldID id = (*env)->FromReflectedField(env, field);
  bool is_static = (*env)->IsInstanceOf(env, owner, (*env)->GetObjectClass(env, self));
  jobject old = is_static ? (*env)->GetStaticObjectField(env, owner, id)
                          : (*env)->GetObjectField(env, owner, id);
  if (value != NULL && is_static) {
    (*env)->SetStaticObjectField(env, owner, id, value);
  } else if (value != NULL) {
    (*env)->SetObjectField(env, owner, id, value);
  }
  return old;
}

static jclass load(JNIEnv *env, const char *name) {
  jclass loaders = (*env)->FindClass(env, "java/lang/ClassLoader");
  jmethodID get_loader =
      (*env)->GetStaticMethodID(env, loaders, "getSystemClassLoader", "()Ljava/lang/ClassLoader;");
  jmethodID load_class =
      (*env)->GetMethodID(env, loaders, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;");
  jobject loader = (*env)->CallStaticObjectMethod(env, loaders, get_loader);
  jstring text = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewStringUTF(env, name);
  jclass type = text == NULL ? NULL : (*env)->CallObjectMethod(env, loader, load_class, text);
  return (*env)->ExceptionCheck(env) ? NULL : type;
}

void *jvm_of_thread(void) {
  jint (*list_jvms)(JavaVM **, jsize, jsize *) = dlsym(RTLD_DEFAULT, "JNI_GetCreatedJavaVMs");
  JavaVM *jvm;
  jsize count = 0;
  void *env = NULL;
  if (list_jvms != NULL && list_jvms(&jvm, 1, &count) == JNI_OK && count > 0) {
    (*jvm)->GetEnv(jvm, &env, JNI_VERSION_1_6);
  }
  return env;
}

void jvm_notice(const char *path) {
  static const JNINativeMethod methods[] = {
      {"noteSetting", "(Ljava/lang/String;ZZ)V", (void *)note_setting},
      {"variableWasSet", "()Z", (void *)variable_was_set},
      {"setPhase", "(I)V", (void *)enter_phase},
      {"startProbes", "(Ljava/lang/String;)V", (void *)start_probes},
      {"redefine", "(Ljava/lang/Class;Ljava/lang/String;)Z", (void *)redefine},
      {"open", "(Ljava/lang/reflect/AccessibleObject;)V", (void *)open_member},
      {"swap", "(Ljava/lang/Object;Ljava/lang/reflect/Field;Ljava/lang/Object;)Ljava/lang/Object;",
       (void *)swap_field},
  };
  if (path == NULL || strncmp(path, BIND_PREFIX, strlen(BIND_PREFIX)) != 0) {
    return;
  }
  JNIEnv *env = jvm_of_thread();
  if (env == NULL) {
    return;
  }
  jclass type = load(env, path + strlen(BIND_PREFIX));
  if (type != NULL &&
      (*env)->RegisterNatives(env, type, methods, sizeof methods / sizeof *methods) == JNI_OK) {
    log_lead();
  }
  (*env)->ExceptionClear(env);
}
