int main(int argc, char **argv) {
    cl_int code = CL_SUCCESS;
    unsigned timeout = getenv("REPRO_NO_FORK") ? 0 : $TIMEOUT_SECONDS; /* Of each call, in seconds. */
    setbuf(stdout, NULL);
    if (timeout && fork() > 0 && wait(&code) > 0) { /* The parent prints the verdict. */
        const char *verdicts[] = {"PASS", "FAIL: a wrong answer", "UNKNOWN: it did not get to the check"};
        const char *symptom = WTERMSIG(code) == SIGALRM ? "hang" : "crash";
        if (WIFEXITED(code)) puts(verdicts[WEXITSTATUS(code) % 3]);
        else printf("%s\nFAIL: a %s\n", strsignal(WTERMSIG(code)), symptom);
        return WIFEXITED(code) ? WEXITSTATUS(code) % 3 : 1;
    }
    atexit(abort); /* A driver that calls exit has crashed. */
    cl_platform_id platforms[16] = {0}, platform = NULL;
    cl_device_id devices[16] = {0};
    char name[256] = "";
    CHECK(code = clGetPlatformIDs(16, platforms, NULL));
    for (int i = 15; i >= 0 && !strstr(name, argc > 1 ? argv[1] : $PLATFORM_NAME); i--)
        if ((platform = platforms[i])) clGetPlatformInfo(platform, CL_PLATFORM_NAME, 256, name, NULL);
    printf("platform: %s\n", name);
    CHECK(code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 16, devices, NULL));
    cl_device_id device = devices[argc > 2 ? atoi(argv[2]) & 15 : $DEVICE_INDEX];
    REQUIRE(device && (argc < 2 || strstr(name, argv[1])));
