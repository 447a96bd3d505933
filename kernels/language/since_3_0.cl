// What OpenCL C 3.0 adds.

// == rgba_components
PROBE {
  int4 color = (int4)(N(1), N(2), N(3), N(4));
  float3 three = convert_float3(color.rgb);
  EXPECT(color.abgr, (int4)(4, 3, 2, 1));
  EXPECT(three.bbrg, (float4)(3, 3, 1, 2));
  EXPECT(color.rg.g, 2);
  color.ar = (int2)(8, 9);
  EXPECT(color, (int4)(9, 2, 3, 8));
}

// == variadic_macros
#define VECTOR(type, ...) ((type)(__VA_ARGS__))
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
PROBE {
  EXPECT(VECTOR(int3, N(1), 2, 3), (int3)(1, 2, 3));
  EXPECT(COUNT(x) * 10 + COUNT(x, y), 12);
}
