/* A git.exe for Wine that runs this machine's git, since no Git for Windows is packaged for Linux.
 *
 * Wine's pipes do not reach a Unix program, so the three streams go through files. Paths are
 * translated for `-C` and `--show-toplevel`, which is all that our commands need. */
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

#define WINE(library, type, name) ((type)(void *)GetProcAddress(GetModuleHandleW(library), name))
typedef char *(*ToUnix)(const WCHAR *);
typedef WCHAR *(*ToWindows)(const char *);
typedef int (*Spawn)(char **arguments, int waits);

static char *utf8(const WCHAR *text) {
    int size = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *bytes = malloc(size);
    WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, size, NULL, NULL);
    return bytes;
}

static void copy(FILE *from, FILE *to) {
    for (int byte; (byte = getc(from)) != EOF;) putc(byte, to);
}

static void print_folder(FILE *from) {
    char line[4096] = "";
    fgets(line, sizeof line, from);
    line[strcspn(line, "\n")] = 0;
    for (char *at = utf8(WINE(L"kernel32", ToWindows, "wine_get_dos_file_name")(line)); *at; at++)
        putchar(*at == '\\' ? '/' : *at);
    putchar('\n');
}

int wmain(int count, WCHAR **words) {
    ToUnix to_unix = WINE(L"kernel32", ToUnix, "wine_get_unix_file_name");
    FILE *streams[] = {stdin, stdout, stderr};
    WCHAR files[3][MAX_PATH];
    char **arguments = calloc(count + 8, sizeof *arguments), **next = arguments;
    *next++ = "/bin/sh";
    *next++ = "-c";
    *next++ = "cd \"$0\" && exec <\"$1\" >\"$2\" 2>\"$3\" && shift 3 && exec git \"$@\"";
    *next++ = to_unix(L".");
    for (int index = 0; index < 3; index++) {
        _setmode(_fileno(streams[index]), _O_BINARY);
        GetTempFileNameW(L"C:\\windows\\temp", L"git", 0, files[index]);
        *next++ = to_unix(files[index]);
    }
    BOOL prints_folder = FALSE;
    for (int index = 1; index < count; index++) {
        *next++ = wcscmp(words[index - 1], L"-C") ? utf8(words[index]) : to_unix(words[index]);
        prints_folder |= !wcscmp(words[index], L"--show-toplevel");
    }

    FILE *input = _wfopen(files[0], L"wb");
    copy(stdin, input);
    fclose(input);
    int status = WINE(L"ntdll", Spawn, "__wine_unix_spawnvp")(arguments, TRUE);
    for (int index = 1; index < 3; index++) {
        FILE *output = _wfopen(files[index], L"rb");
        if (index == 1 && prints_folder && status == 0)
            print_folder(output);
        else
            copy(output, streams[index]);
        fclose(output);
    }
    for (int index = 0; index < 3; index++) DeleteFileW(files[index]);
    return status;
}
