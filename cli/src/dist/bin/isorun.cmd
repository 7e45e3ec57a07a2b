@echo off
rem Starts isorun. JAVA_HOME picks the JDK, and ISORUN_OPTS adds arguments for isorun's own JVM.
rem If that JDK is older than 17, a newer one runs isorun and the old one runs the build and the tests.
rem This script's own variables begin with _isorun, and are removed before Java starts.
setlocal EnableExtensions DisableDelayedExpansion
for %%f in ("%~dp0..\lib\isorun.jar") do set "_isorun_jar=%%~ff"

set "_isorun_java=%JAVA_HOME%\bin\java.exe"
if not defined JAVA_HOME for %%f in (java.exe) do set "_isorun_java=%%~$PATH:f"
if not exist "%_isorun_java%" (
  echo error: java.exe was not found: install JDK 17 or later, or correct JAVA_HOME 1>&2
  exit /b 3
)

for %%f in ("%_isorun_java%\..\..") do set "_isorun_home=%%~ff"
set _isorun_version=17
if exist "%_isorun_home%\release" for /f "usebackq tokens=1,2 delims==.-+" %%a in ("%_isorun_home%\release") do (
  if "%%a"=="JAVA_VERSION" set _isorun_version=%%b
)
set _isorun_version=%_isorun_version:"=%
set _isorun_options=-XX:TieredStopAtLevel=1
if %_isorun_version% geq 17 goto archive

set "_isorun_answer=%TEMP%\isorun-%RANDOM%%RANDOM%.txt"
"%_isorun_java%" -cp "%_isorun_jar%" dev.isorun.internal.worker.support.InstalledJdks >"%_isorun_answer%"
set _isorun_java=
set /p _isorun_java=<"%_isorun_answer%"
del "%_isorun_answer%"
if not defined _isorun_java exit /b 3
set _isorun_options=%_isorun_options% "-Disorun.userJava=%_isorun_home%"

:archive
rem isorun's own start gets a class-data archive too. The first run lists the classes it loads, and
rem has the archive made as it ends. A JVM with options of the user's might not accept it.
set _isorun_list=
for %%v in (ISORUN_OPTS JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS _JAVA_OPTIONS) do if defined %%v goto start
set "_isorun_folder=%USERPROFILE%\.cache\isorun"
if defined HOME set "_isorun_folder=%HOME%\.cache\isorun"
if defined XDG_CACHE_HOME set "_isorun_folder=%XDG_CACHE_HOME%\isorun"
if defined ISORUN_CACHE_DIR set "_isorun_folder=%ISORUN_CACHE_DIR%"
for %%f in ("%_isorun_jar%") do set "_isorun_folder=%_isorun_folder%\archives\%%~zf-%_isorun_version%-runner"
set _isorun_archive=
for %%f in ("%_isorun_folder%\*.jsa") do set "_isorun_archive=%%~ff"
if not defined _isorun_archive goto list
set _isorun_options=%_isorun_options% "-XX:SharedArchiveFile=%_isorun_archive%" -Xlog:all=off "-Disorun.archive=%_isorun_folder%"
goto start

:list
if not "%~1"=="run" goto start
mkdir "%_isorun_folder%" 2>nul
if not exist "%_isorun_folder%" goto start
set _isorun_name=%RANDOM%%RANDOM%
set "_isorun_list=%_isorun_folder%\%_isorun_name%.txt"
set _isorun_options=%_isorun_options% "-XX:DumpLoadedClassList=%_isorun_list%" -Disorun.classList=%_isorun_name% "-Disorun.archive=%_isorun_folder%"

:start
rem cmd fills in a whole line before it runs any of it, so the variables can go first.
setlocal
(for %%v in (jar java home version options answer list folder archive name) do set "_isorun_%%v=") & "%_isorun_java%" %_isorun_options% %ISORUN_OPTS% -jar "%_isorun_jar%" %*
endlocal & set _isorun_code=%ERRORLEVEL%
if defined _isorun_list del "%_isorun_list%" 2>nul
exit /b %_isorun_code%
