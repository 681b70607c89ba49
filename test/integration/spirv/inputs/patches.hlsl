struct Point { float4 place : SV_Position; float2 uv : TEXCOORD0; };
struct Levels { float outer[3] : SV_TessFactor; float inner : SV_InsideTessFactor; };

Levels levels(InputPatch<Point, 3> points) {
    Levels result;
    for (int i = 0; i < 3; i++) result.outer[i] = 1.0 + points[i].uv.x;
    result.inner = 4.0;
    return result;
}

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("levels")]
Point hull(InputPatch<Point, 3> points, uint id : SV_OutputControlPointID) { return points[id]; }

[domain("tri")]
Point domain(Levels levels, float3 at : SV_DomainLocation, const OutputPatch<Point, 3> points) {
    Point result;
    result.place = points[0].place * at.x + points[1].place * at.y + points[2].place * at.z;
    result.uv = points[0].uv * levels.inner;
    return result;
}

[maxvertexcount(3)]
void geometry(triangle Point points[3], uint primitive : SV_PrimitiveID, inout TriangleStream<Point> stream) {
    for (int i = 0; i < 3; i++) {
        Point moved = points[i];
        moved.place.x += primitive;
        stream.Append(moved);
    }
    stream.RestartStrip();
}
