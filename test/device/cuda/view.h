struct View {
    char tag;
    const float *data;
    int n;
};
