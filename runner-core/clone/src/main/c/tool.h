/* The parts of the library that call the JVM. CloneLibrary documents their native methods. */
#ifndef ISORUN_TOOL_H
#define ISORUN_TOOL_H

#include "clone.h"

#include <jvmti.h>

/* agent.c */

extern jvmtiEnv *jvmti;

/* compiler.c */

void JNICALL compiler_on_stub(jvmtiEnv *tool, const char *name, const void *entry, jint length);
jboolean compiler_open(JNIEnv *env, jclass self);
void compiler_compile(JNIEnv *env, jclass self, jclass type, jstring names);
void compiler_await(JNIEnv *env, jclass self);
void compiler_discard_all(JNIEnv *env, jclass self);
void compiler_collect_young(JNIEnv *env, jclass self);
jstring compiler_busy_methods(JNIEnv *env, jclass self, jclass type, jint least);

/* preloaded.c */

jboolean preloaded_watch(JNIEnv *env, jclass self, jobject loaded, jobject loader);
void preloaded_on_listing(void);
void preloaded_give_up(JNIEnv *env, jclass self);
void JNICALL preloaded_on_definition(jvmtiEnv *tool, JNIEnv *env, jclass redefined, jobject loader,
                                     const char *name, jobject domain, jint size,
                                     const unsigned char *bytes, jint *new_size,
                                     unsigned char **new_bytes);

#endif
