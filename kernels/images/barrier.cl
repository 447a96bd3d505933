// A work-item reads a pixel before and after its neighbour writes it. The last of an odd number
// is its own neighbour.
kernel void read_write_read(PROBE, read_write IMAGE image) {
  uint i = get_global_id(0), neighbor = min(i ^ 1, count - 1);
  if (i < count) colors[count + neighbor] = READ((image, INT_AT(neighbor)));
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  if (i < count) WRITE(image, INT_AT(i), colors[i]);
  work_group_barrier(CLK_IMAGE_MEM_FENCE);
  if (i < count) colors[2 * count + neighbor] = READ((image, INT_AT(neighbor)));
}
