kernel void ask_reader(read_only pipe uint packets, global uint *answers) {
  answers[0] = get_pipe_num_packets(packets);
  answers[1] = get_pipe_max_packets(packets);
}

kernel void ask_writer(write_only pipe uint packets, global uint *answers) {
  answers[0] = get_pipe_num_packets(packets);
  answers[1] = get_pipe_max_packets(packets);
}
