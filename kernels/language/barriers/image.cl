// Each work-item writes a pixel, and reads its neighbour's after the barrier.
kernel void image_fence(read_write image2d_t image, global uint *data) {
  int me = get_local_id(0), id = get_global_id(0), next = (me + 1) % get_local_size(0);
  write_imageui(image, (int2)(id, 0), (uint4)(data[id]));
  work_group_barrier(CLK_IMAGE_MEM_FENCE, memory_scope_work_group);
  data[id] = read_imageui(image, (int2)(id - me + next, 0)).x;
}
