package io.gpuflux.docs;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.source.tree.ClassTree;
import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.tree.ExpressionStatementTree;
import com.sun.source.tree.ExpressionTree;
import com.sun.source.tree.LambdaExpressionTree;
import com.sun.source.tree.Tree;
import com.sun.source.tree.VariableTree;
import com.sun.source.util.JavacTask;
import com.sun.source.util.TreePath;
import com.sun.source.util.TreePathScanner;
import com.sun.source.util.Trees;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.lang.model.type.TypeKind;
import javax.lang.model.type.TypeMirror;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles examples so that each object which a statement makes or names passes through {@link Setting#made}. */
final class ExampleCompiler {
    private final DiagnosticCollector<JavaFileObject> diagnostics = new DiagnosticCollector<>();
    private final Path folder;

    ExampleCompiler(Path folder) {
        this.folder = folder;
    }

    void compile(List<Example> examples) throws IOException {
        JavacTask typing = task(examples.stream()
                .map(example -> file(example.className(), example.source()))
                .toList());
        Iterable<? extends CompilationUnitTree> units = typing.parse();
        typing.analyze();
        requireNoError();

        List<JavaFileObject> rewritten = new ArrayList<>();
        for (CompilationUnitTree unit : units) {
            Wrapper wrapper = new Wrapper(Trees.instance(typing), unit);
            wrapper.scan(unit, null);
            rewritten.add(file(examples.get(rewritten.size()).className(), wrapper.text.toString()));
        }
        task(rewritten).call();
        requireNoError();
    }

    private JavacTask task(List<JavaFileObject> files) {
        List<String> options =
                List.of("-proc:none", "-cp", System.getProperty("java.class.path"), "-d", folder.toString());
        return (JavacTask) ToolProvider.getSystemJavaCompiler().getTask(null, null, diagnostics, options, null, files);
    }

    private void requireNoError() {
        assertThat(diagnostics.getDiagnostics().stream().filter(found -> found.getKind() == Diagnostic.Kind.ERROR))
                .as("Errors in the examples. The names that they may use are in Setting")
                .isEmpty();
    }

    private static JavaFileObject file(String className, String text) {
        return new SimpleJavaFileObject(URI.create("text:///" + className + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return text;
            }
        };
    }

    /** Leaves lambdas and nested classes as they are. */
    private static final class Wrapper extends TreePathScanner<Void, Void> {
        private final Trees trees;
        private final CompilationUnitTree unit;
        private final StringBuilder text;
        private final int originalLength;

        Wrapper(Trees trees, CompilationUnitTree unit) throws IOException {
            this.trees = trees;
            this.unit = unit;
            text = new StringBuilder(unit.getSourceFile().getCharContent(true));
            originalLength = text.length();
        }

        @Override
        public Void visitClass(ClassTree tree, Void unused) {
            return unit.getTypeDecls().contains(tree) ? super.visitClass(tree, null) : null;
        }

        @Override
        public Void visitLambdaExpression(LambdaExpressionTree tree, Void unused) {
            return null;
        }

        @Override
        public Void visitExpressionStatement(ExpressionStatementTree tree, Void unused) {
            return wrap(tree.getExpression());
        }

        @Override
        public Void visitVariable(VariableTree tree, Void unused) {
            return wrap(tree.getInitializer());
        }

        private Void wrap(ExpressionTree expression) {
            if (expression == null || expression.getKind() != Tree.Kind.METHOD_INVOCATION) {
                return null;
            }
            TypeMirror type = trees.getTypeMirror(new TreePath(getCurrentPath(), expression));
            if (type.getKind() == TypeKind.DECLARED) {
                int shift = text.length() - originalLength;
                text.insert(shift + (int) trees.getSourcePositions().getEndPosition(unit, expression), ")");
                text.insert(shift + (int) trees.getSourcePositions().getStartPosition(unit, expression), "made(");
            }
            return null;
        }
    }
}
